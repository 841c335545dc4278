-- Applies every command, or none if anything that the transaction read has changed since.
local tx = cjson.decode(ARGV[1])
local lease = tx.lease

if lease.lane and (redis.call('HGET', OWNERS, lease.lane) ~= lease.owner
    or string.match(redis.call('LINDEX', lane_key(lease.lane), 0) or '', '^%S*') ~= lease.entry) then
  return 'lost'
end

for key, digest in pairs(tx.guards) do
  if redis.sha1hex(redis.call('GET', key) or '') ~= digest then return 'conflict' end
end

local written = {}
for _, command in ipairs(tx.commands) do
  -- 0 means that nothing changed, as when a set has the member already.
  if write(unpack(command)) ~= 0 then table.insert(written, command[2]) end
end

-- An idle lane is leased straight to the process that pushed to it, which saves a trip through the poller.
local leased = {}
local function push(lane, entry, reads)
  if write('RPUSH', lane_key(lane), entry) == 1 then
    redis.call('ZADD', LEASES, now + tx.lease_ms, lane)
    if tx.lease_ms > 0 then
      redis.call('HSET', OWNERS, lane, tx.owner)
      table.insert(leased, {lane, entry, reads, #reads > 0 and redis.call('MGET', unpack(reads)) or {}})
    end
  end
end

for _, each in ipairs(tx.pushes) do
  push(unpack(each))
end

-- A watcher, like a timer, is named by its work and has a lane of that name.
local woken = {}
for _, key in ipairs(written) do
  local watchers = redis.call('HGETALL', 'fd:watchers:' .. string.sub(key, 4))
  for index = 1, #watchers, 2 do
    local work, reads = watchers[index], watchers[index + 1]
    -- An entry that has not started yet will see this change too.
    local last = redis.call('LLEN', lane_key(work)) > 1 and redis.call('LINDEX', lane_key(work), -1)
    if not woken[work] and not (last and string.match(last, ' (.*)') == work) then
      push(work, tx.owner .. ' ' .. work, cjson.decode(reads))
    end
    woken[work] = true
  end
end

local following = false
if lease.finish then
  write('LPOP', lane_key(lease.lane))
  following = redis.call('LINDEX', lane_key(lease.lane), 0)
  if not following then
    redis.call('ZREM', LEASES, lease.lane)
    redis.call('HDEL', OWNERS, lease.lane)
  end
end

return {leased, following}
