"""Edge strengths, and structural EM for missing cells."""
