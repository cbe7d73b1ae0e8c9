"""What is built from finished items: one module a kind."""
