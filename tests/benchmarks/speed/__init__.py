"""The mapping workload, for the engine and its peers."""
