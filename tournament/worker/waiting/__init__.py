"""Playing many tables at once in one worker, for bots that wait on something outside."""
