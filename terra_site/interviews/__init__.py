"""Put questions to a run's agents, with their memories at a step. The run stays as it is."""
