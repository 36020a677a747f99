"""The Python interface: the stages, put together in memory."""
