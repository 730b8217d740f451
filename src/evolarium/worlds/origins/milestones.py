"""The moments of a run's story."""

from evolarium import kit

MILESTONES = (
    kit.Milestone("Ten animals are built for hunting", lambda now, start: now["hunters"] >= 10),
    kit.Milestone(
        "There are grazers built for clover, and others for heather",
        lambda now, start: (now["clover_grazers"] >= 25) & (now["heather_grazers"] >= 25),
    ),
    kit.Milestone(
        "Grazers have a top speed of 3 or more", lambda now, start: now["grazer_top_speed"] >= 3, 1000
    ),
)
