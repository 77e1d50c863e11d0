"""Playing a run: the job, its workers and the driver."""
