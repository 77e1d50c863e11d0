# Every line-up of the bots plays the same deals, with stacks reset each hand.
name: round_robin
