# Nine-handed spread-limit Omaha hi/lo, with an ante and no check-raising.
variant: omaha_hilo
limit: spread
spread: [2, 10]
ante: 1
check_raise: false
seats: 9
bots: [tight, loose, caller]
