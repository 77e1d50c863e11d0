"""What a bot in another process speaks, in a file each."""
