"""What a pipeline does to an item: one module a kind."""
