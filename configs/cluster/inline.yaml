# This process alone: for debuggers, prints and short runs.
name: inline
