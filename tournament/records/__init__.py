"""Plain data that every part of a run shares."""
