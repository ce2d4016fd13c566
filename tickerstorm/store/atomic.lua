-- The steps that Redis must take as one. The arguments are the key prefix, a function's name, and its own as
-- MessagePack, in which Redis knows strings but not bytes. Numbers that are written travel as strings, since Lua would
-- round them.
local prefix = ARGV[1]
local header = prefix .. 'header'
local call = redis.call
local steps = {}

local function run(commands)
  for _, command in ipairs(commands) do call(unpack(command)) end
end

local function number(name)
  return tonumber(call('HGET', header, name))
end

function steps.create(fields)
  if call('HEXISTS', header, 'format') == 0 then call('HSET', header, unpack(fields)) end
end

function steps.observe(hours, newest_ms)
  local known_ms = number('newest_ms') or 0
  for _, hour in ipairs(hours) do
    if call('ZADD', prefix .. 'hours', hour, hour) == 1 and tonumber(hour) < math.floor(known_ms / 3600000) then
      call('HINCRBY', header, 'revision', 1)
      if tonumber(hour) < (number('unsettled_hour') or math.huge) then call('HSET', header, 'unsettled_hour', hour) end
    end
  end
  if tonumber(newest_ms) > known_ms then call('HSET', header, 'newest_ms', newest_ms) end
end

function steps.settle(revision)
  if number('revision') == revision then call('HDEL', header, 'unsettled_hour') end
end

function steps.claim(claims, ttl_s)
  local known = {}
  for _, claim in ipairs(claims) do
    local id, day, version, text_id, text = unpack(claim)
    if call('HSETNX', prefix .. 'posts', id, version) == 1 then
      call('RPUSH', prefix .. 'posts:' .. day, id)
      call('HINCRBY', prefix .. 'days', day, 0)
      if call('SET', prefix .. 'text:' .. text_id, text, 'NX', 'EX', ttl_s) then
        call('RPUSH', prefix .. 'texts:' .. day, text_id)
      end
    else
      known[#known + 1] = {id, call('HGET', prefix .. 'posts', id)}
    end
  end
  return known
end

-- An empty text marks a deletion.
function steps.delete_texts(ids, seen_ttl_s, unseen_ttl_s)
  for _, id in ipairs(ids) do
    local key = prefix .. 'text:' .. id
    call('SET', key, '', 'EX', call('EXISTS', key) == 1 and seen_ttl_s or unseen_ttl_s)
  end
end

function steps.once(token, ttl_s, commands)
  if not call('SET', prefix .. 'token:' .. token, '', 'NX', 'EX', ttl_s) then return 0 end
  run(commands)
  return 1
end

function steps.cells(reads)
  local found = {}
  for place, read in ipairs(reads) do found[place] = call('HMGET', unpack(read)) end
  return found
end

local function write_sheet(company, kind, day, fields)
  local sheet = prefix .. 'cells:' .. kind .. ':' .. day .. ':' .. company
  if call('EXISTS', sheet) == 0 then
    call('SADD', prefix .. 'companies:' .. kind .. ':' .. day, company)
    call('ZADD', prefix .. 'days:' .. kind, day, day)
  end
  call('HSET', sheet, unpack(fields))
end

function steps.commit(epoch, revision, commits)
  local current = call('HGET', header, 'epoch') == epoch and (number('revision') or 0) == revision
  local lost = {}
  for _, commit in ipairs(commits) do
    local company, seq, sheets, commands = unpack(commit)
    if current and (tonumber(call('HGET', prefix .. 'seq', company)) or 0) == seq then
      call('HINCRBY', prefix .. 'seq', company, 1)
      for _, sheet in ipairs(sheets) do write_sheet(company, unpack(sheet)) end
      run(commands)
    else
      lost[#lost + 1] = company
    end
  end
  return lost
end

function steps.close_days(first_day)
  if first_day > (number('first_day') or 0) then
    call('HSET', header, 'first_day', first_day)
    call('HINCRBY', header, 'revision', 1)
  end
end

function steps.unrank(now_ms)
  for _, company in ipairs(call('ZRANGEBYSCORE', prefix .. 'stale-at', '-inf', now_ms)) do
    call('ZREM', prefix .. 'ranking', company)
    call('ZREM', prefix .. 'stale-at', company)
  end
end

return steps[ARGV[2]](unpack(cmsgpack.unpack(ARGV[3])))
