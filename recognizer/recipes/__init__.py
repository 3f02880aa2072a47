"""How the shipped models are made and examined, from the research sets in KINESIC_DATA."""
