# Hold'em, Omaha hi/lo, razz, stud and stud hi/lo in turn, all fixed limit.
name: horse
games: [holdem, omaha_hilo, razz, stud7, stud7_hilo]
usual:
  limit: fixed
