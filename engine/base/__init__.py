"""What every other package stands on: errors, time, files, YAML and templates."""
