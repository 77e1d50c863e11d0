"""From block results to rates and their intervals."""
