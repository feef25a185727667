"""The worker process: its command line, its set-up and its end."""
