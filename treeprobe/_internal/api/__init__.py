"""The Python interface: `Prober`, `judge` and `Analysis`, which work in memory."""
