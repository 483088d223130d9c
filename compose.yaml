# A Batten with a scheduler and two workers. UNTESTED: no Docker engine has run this file. See docs/cluster.md.
x-dask: &dask
  # The service `batten` builds it. An image of this name in a registry would be a stranger's.
  image: batten-cluster
  pull_policy: never
  restart: unless-stopped
  healthcheck:
    disable: true
  networks: [cluster]

services:
  batten:
    image: batten-cluster
    pull_policy: build
    build:
      context: .
      args:
        EXTRA: cluster
    restart: unless-stopped
    environment:
      BATTEN_CLUSTER: tcp://scheduler:8786
      BATTEN_TOKEN: ${BATTEN_TOKEN:?Set BATTEN_TOKEN}
    ports: ["127.0.0.1:8000:8000"]
    networks: [default, cluster]
    volumes: ["data:/data"]

  # Dask serves HTTP even with --no-dashboard, and on every interface unless it is given an address.
  scheduler:
    <<: *dask
    command: dask scheduler --port 8786 --no-dashboard --dashboard-address 127.0.0.1:0

  worker:
    <<: *dask
    command: dask worker tcp://scheduler:8786 --nthreads 1 --no-dashboard --dashboard-address 127.0.0.1:0
    deploy:
      replicas: 2
    volumes: ["data:/data:ro"]

networks:
  # Whoever reaches the scheduler can run any code on the workers, so no other machine has a way to this network.
  cluster:
    internal: true

volumes:
  data:
