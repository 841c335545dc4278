"""What the desk keeps about a conversation: its memory, its ticket and any handover to staff."""
