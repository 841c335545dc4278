"""The words by which people name a service other than as the catalog does."""

from bot.agent.factcheck.vocabulary.notation import Phrases

# Other words for the words that shops put in their services' names.
SYNONYMS = {
    "tune": "tuneup tuneups tuning afinacion inspektion",
    "true": "truing trueing trued centrado zentrieren devoilage",
    "bleed": "bleeding bled purga purgado purge entluften",
    "clean": "cleaning limpieza reinigung nettoyage",
    "flat": "puncture punctures pinchazo platten crevaison",
    "repair": "fix",
    "suspension": "fork forks",
    "brake": "frenos bremsen freins",
    "full": "complete",
}
CANONICAL = {word: canonical for canonical, words in SYNONYMS.items() for word in words.split()}
NICKNAMES = {"full overhaul": ("full service", "full tune", "full tune up")}

# Everyday words: alone, or with each other, they name no service.
EVERYDAY = Phrases(
    "a, an, and, the, of, for, to, in, on, or, with, per, up, de, la, el, <number>, bike, service, repair, job, work",
    "full, deep, new, check, set, time, day, hour, order, free, quick, small, large, one, all, pick, pickup, drop, off",
    "fit, change, fee, front, rear, back, shop, staff, member, standard, extra, same, next, price, ready, out, part",
    "top, plus",
)
# Alone, these may mean the part or the problem ("to sort out your brakes") and not the service.
PARTS = Phrases(
    "brake, wheel, flat, drivetrain, suspension, hydraulic, chain, tire, tyre, gear, clean, true, basic, lower"
)
# After one of those, these make it the service: "the brake job".
WORK = {"service", "job", "repair", "work"}
