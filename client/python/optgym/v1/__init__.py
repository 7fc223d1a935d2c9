"""The stubs of optgym.v1.Gym. The build generates them from proto/."""
