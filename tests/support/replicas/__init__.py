"""Our own stand-ins for LinkedIn, Instagram and Facebook, built from public descriptions of their pages.

They test the driver and the recipes' logic against real editors. They say nothing about the live sites.
"""
