description: Offers to file a ticket for a fault that a colleague reports, and to tell them its number.

trigger:
  event: chat.message
  when:
    reports_fault: yes

states:
  - name: ticket
    tool: create_ticket
    arguments:
      issue_type: Bug
      title: "{{ text }}"
      description: |-
        {{ sender_name or sender }} wrote in {{ room_name or room }}:

        {{ text }}

  - name: reply
    tool: send_work_message
    arguments:
      room: "{{ room }}"
      thread: "{{ thread or event_id }}"
      text: "{{ ticket }}"
