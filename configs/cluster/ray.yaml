# A Ray cluster that is already running, at cluster.address or else RAY_ADDRESS.
name: ray
