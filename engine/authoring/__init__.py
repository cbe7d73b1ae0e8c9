"""The tools of a playbook's author: plan, redo, test, eval, graph, and the generated schemas and reference."""
