-- Put before each of the other scripts.
local LEASES, OWNERS, TIMERS, JOURNAL = 'fd:leases', 'fd:owners', 'fd:timers', 'fd:journal'

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- The journal exists only during a backup, which reads again whatever changed under it.
local journaling = redis.call('EXISTS', JOURNAL) == 1

local function write(command, key, ...)
  if journaling then redis.call('SADD', JOURNAL, key) end
  return redis.call(command, key, ...)
end

local function lane_key(lane)
  return 'fd:lane:' .. lane
end
