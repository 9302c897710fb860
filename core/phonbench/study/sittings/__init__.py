"""Recording a speaker from prompts, with no window and no sound device."""
