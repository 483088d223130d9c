FROM python:3.12-slim

# "cluster" adds Dask.
ARG EXTRA=""
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src${EXTRA:+[$EXTRA]}" && rm -rf /src
RUN useradd --system --uid 10001 --create-home batten && install -d -o batten /data

USER batten
ENV BATTEN_HOST=0.0.0.0 BATTEN_PORT=8000 BATTEN_DATA_DIR=/data BATTEN_NO_BROWSER=1 NUMBA_CACHE_DIR=/home/batten/kernels
RUN python -c "from batten.server.service.warm_up import warm_up; warm_up()"

VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import os, urllib.request as u; u.urlopen(f'http://127.0.0.1:{os.environ[\"BATTEN_PORT\"]}/healthz')"]
CMD ["batten", "serve"]
