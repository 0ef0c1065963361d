"""Files as users save them: the one picture reader, the one table reader, and archives."""
