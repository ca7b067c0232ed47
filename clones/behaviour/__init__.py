"""Behaviour evidence: what programs do when their IR is run on generated inputs."""
