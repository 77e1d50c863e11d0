"""Fresh processes for Python bots, made quickly by forking."""
