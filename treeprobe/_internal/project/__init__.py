"""What a config and its studies mean. The workflow, the commands and `Prober` all ask here."""
