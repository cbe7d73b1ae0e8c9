"""The JSON APIs, health and metrics. Each module but `models` has a `router`."""
