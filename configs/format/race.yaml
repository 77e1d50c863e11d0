# A gauntlet that drops the worse candidates as it goes, and confirms the winner on fresh deals.
name: race
