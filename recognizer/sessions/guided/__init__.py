"""Recording a labelled session: prompts lead the performer, and their movement gives each label its times."""
