# A cash table: stacks carry over, and players rebuy, come and go.
name: ring
no_flop_no_drop: false
sit_out: 0
leave: 0
away: 10
post: 0.5
