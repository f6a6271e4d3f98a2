"""Training, for any task: the step, the schedule, the loop and its checkpoints."""
