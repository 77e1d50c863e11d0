"""Where blocks are played: in this process, or on Ray's workers. All use of Ray is here."""
