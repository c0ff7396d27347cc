"""From assessments to what a writer sees: findings, fixes and explanations."""
