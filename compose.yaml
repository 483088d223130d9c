# A Batten with a scheduler and two workers. UNTESTED: no Docker engine has run this file. See docs/cluster.md.
x-batten: &batten
  image: batten-cluster
  build:
    context: .
    args:
      EXTRA: cluster
  restart: unless-stopped

services:
  batten:
    <<: *batten
    environment:
      BATTEN_CLUSTER: tcp://scheduler:8786
      BATTEN_TOKEN: ${BATTEN_TOKEN:?Set BATTEN_TOKEN}
    ports: ["127.0.0.1:8000:8000"]
    networks: [default, cluster]
    volumes: ["data:/data"]

  scheduler:
    <<: *batten
    command: dask scheduler --port 8786 --no-dashboard
    healthcheck:
      disable: true
    networks: [cluster]

  worker:
    <<: *batten
    command: dask worker tcp://scheduler:8786 --nthreads 1 --no-dashboard
    healthcheck:
      disable: true
    deploy:
      replicas: 2
    networks: [cluster]
    volumes: ["data:/data:ro"]

networks:
  # Whoever reaches the scheduler can run any code on the workers, so this network has no way in or out.
  cluster:
    internal: true

volumes:
  data:
