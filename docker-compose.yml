# slangq behind TLS, on PostgreSQL and Redis. docs/deployment.md says what to put in .env.
name: slangq

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local }

x-slangq: &slangq
  <<: *service
  build: { context: ., target: web }
  init: true
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  volumes: [data:/data]
  networks: [outside, inside]
  env_file: [{ path: .env, required: false }] # for EMAIL_URL and the *_API_KEY variables
  environment:
    SLANGQ_PUBLIC_URL: https://${SLANGQ_DOMAIN:?set it in .env to the name of the site}
    DATABASE_URL: postgres://slangq:${POSTGRES_PASSWORD:?set it in .env to a random hex string}@database:5432/slangq
    CELERY_BROKER_URL: redis://broker:6379/0
  depends_on:
    database: { condition: service_healthy }
    broker: { condition: service_healthy }

x-checked: &checked
  interval: 30s
  timeout: 15s
  start_period: 60s
  start_interval: 3s

x-models: &models
  <<: *slangq
  build: { context: ., target: models }
  command: [worker, models]
  volumes: [data:/data, models:/models]
  healthcheck: { <<: *checked, test: [CMD, slangq, health, models] }

services:
  proxy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    configs: [{ source: caddy, target: /etc/caddy/Caddyfile }]
    networks: [outside]
    healthcheck: { <<: *checked, test: [CMD, nc, -z, 127.0.0.1, "443"] }
    depends_on:
      web: { condition: service_healthy }

  web:
    <<: *slangq
    command: [web, --host, 0.0.0.0]
    healthcheck: { <<: *checked, test: [CMD, slangq, health, web] }

  worker:
    <<: *slangq
    command: [worker, default]
    healthcheck: { <<: *checked, test: [CMD, slangq, health, default] }

  models-worker: *models

  gpu-worker:
    <<: *models
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  beat:
    <<: *slangq
    command: [beat]

  database:
    <<: *service
    image: postgres:15
    # A failed statement, and the detail of its error, may quote a sentence.
    command: [postgres, --log_min_error_statement=panic, --log_error_verbosity=terse]
    environment:
      POSTGRES_USER: slangq
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env to a random hex string}
    shm_size: 256mb
    volumes: [database:/var/lib/postgresql/data]
    networks: [inside]
    healthcheck: { <<: *checked, test: [CMD, pg_isready, --host=127.0.0.1, --username=slangq] }

  broker:
    <<: *service
    image: redis:7
    # Nothing to keep: the database remembers every job, and a lost message is sent again.
    command: [redis-server, --save, ""]
    networks: [inside]
    healthcheck: { <<: *checked, test: [CMD, redis-cli, ping] }

configs:
  caddy:
    content: |
      {
        admin off
        skip_install_trust
        # These would record visitors' addresses.
        log {
          exclude http.log.error http.handlers.reverse_proxy
        }
      }
      ${SLANGQ_DOMAIN} {
        encode /static/* zstd gzip
        reverse_proxy web:8000
      }

networks:
  outside:
  inside: { internal: true }

volumes:
  data:
  database:
  models:
  certificates:
