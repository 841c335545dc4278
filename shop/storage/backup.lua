-- One short step of a backup: reads the keys it is given, or else some of those that changed since they were read.
local JOURNAL, READER = KEYS[1], KEYS[2]
local step = cjson.decode(ARGV[1])

local function read(key, kind)
  if kind == 'string' then return {redis.call('GET', key)} end
  if kind == 'set' then return redis.call('SMEMBERS', key) end
  if kind == 'hash' then return redis.call('HGETALL', key) end
  if kind == 'zset' then return redis.call('ZRANGE', key, 0, -1, 'WITHSCORES') end
  if kind == 'none' then return {} end
  local known = not step.everything and step.lengths[key]
  if not known then return redis.call('LRANGE', key, 0, -1) end
  -- A list that only grows is read on from where the last step stopped.
  if redis.call('LLEN', key) > known + step.most_items then redis.call('SADD', JOURNAL, key) end
  return redis.call('LRANGE', key, known, known + step.most_items - 1)
end

local function read_all(keys)
  local found = {}
  for _, key in ipairs(keys) do
    if key ~= '' then
      local kind = redis.call('TYPE', key).ok
      table.insert(found, {key, kind, redis.call('PTTL', key), read(key, kind)})
    end
  end
  return found
end

if step.everything then return {read_all(redis.call('KEYS', step.everything)), 0} end

if step.first then redis.call('SET', READER, step.reader, 'NX') end
if redis.call('GET', READER) ~= step.reader then return false end
if step.last then return redis.call('DEL', JOURNAL, READER) end

local keys = step.keys or redis.call('SPOP', JOURNAL, step.most)

-- The blank member keeps the journal in being. Both keys expire, in case the backup dies.
redis.call('SADD', JOURNAL, '')
redis.call('EXPIRE', JOURNAL, step.seconds + 1)
redis.call('EXPIRE', READER, step.seconds)

local found = read_all(keys)
return {found, redis.call('SCARD', JOURNAL) - 1}
