# Create the app from this file at https://api.slack.com/apps. docs/slack.md has the steps, and the changes for HTTP.
display_information:
  name: Front Desk
  description: Prices, bookings, orders and refunds for the workshop.
  background_color: "#1f3a34"

features:
  bot_user:
    display_name: Front Desk
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /desk
      description: Run the workshop
      usage_hint: help
      should_escape: true

oauth_config:
  scopes:
    bot:
      - app_mentions:read # mentions in channels
      - channels:history # threads in public channels, and checking whether a post landed
      - channels:read # catching up, and `frontdesk doctor`
      - chat:write
      - commands
      - files:read # customers' photos and admins' imports
      - files:write # calendar files, charts, exports and relayed photos
      - groups:history # replies under cards in the private staff channel
      - groups:read # the same, for private channels
      - im:history
      - im:read # finding the DMs that were written to while the desk was down
      - im:write # order details asked for in a channel go by DM
      - reactions:write # 👀 on a slow answer, ✅ on a relayed reply
      - users:read # customers' names, for `/desk find`
      - users:read.email # orders that belong to an e-mail address

settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - message.channels
      - message.groups
      - message.im
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
