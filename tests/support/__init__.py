"""What the tests share: workspaces, servers and replicas."""
