"""How long and how many the shop's things may be, whether they are typed or imported."""

NAME_LENGTH = 70
DESCRIPTION_LENGTH = 1_000
SERVICE_MINUTES = 24 * 60
CLOSURES = 10_000
