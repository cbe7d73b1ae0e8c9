"""Playbook Engine: runs YAML playbooks that post, and that map web pages to profiles."""
