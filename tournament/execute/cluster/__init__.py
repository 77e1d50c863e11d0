"""The one place that touches Ray."""
