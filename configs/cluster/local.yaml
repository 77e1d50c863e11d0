# A private Ray on this machine, started and stopped for the run.
name: local
