services:
  desk:
    build: .
    init: true
    restart: unless-stopped
    # The desk gives work in hand eight seconds.
    stop_grace_period: 20s
    env_file: .env
    # These outrank .env, which may have been written for the host.
    environment:
      REDIS_URL: redis://redis:6379
      FRONTDESK_DATA_DIR: /data
      FRONTDESK_HOST: 0.0.0.0
      FRONTDESK_PORT: "3000"
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - desk:/data
    depends_on:
      redis:
        condition: service_healthy

  redis:
    image: redis:7.4-bookworm
    restart: unless-stopped
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    volumes:
      - redis:/data
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 60s

volumes:
  desk:
  redis:
