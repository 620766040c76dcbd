"""What the adapters for agent SDKs share. Nothing here imports an SDK."""
