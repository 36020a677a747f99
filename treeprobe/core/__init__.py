"""What the stages and the planner share. Each folder says what it holds."""
