"""Fields, evidence, entities and published profiles: what the mapping steps and outputs share."""
